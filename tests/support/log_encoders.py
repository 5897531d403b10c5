"""Functions that serialize a DataFrame in each supported variant of a log file."""

import gzip
import io

import pandas as pd


def encode_csv(log, encoding="utf-8", **options):
    return log.to_csv(index=False, **options).encode(encoding)


def encode_json_lines(log):
    return log.to_json(orient="records", lines=True, date_format="iso", force_ascii=False).encode()


def encode_workbook(log):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        pd.DataFrame({"Notes": ["Exported on Monday"]}).to_excel(book, sheet_name="Read me")
        log.to_excel(book, sheet_name="Log", index=False, startrow=2, startcol=1)
    return file.getvalue()


FILE_ENCODERS = {
    "csv": encode_csv,
    "tsv": lambda log: encode_csv(log, sep="\t"),
    "json lines": encode_json_lines,
    "json lines with gaps": lambda log: encode_json_lines(log).replace(b"\n", b"\r\n\r\n"),
    "json lines of mixed types": lambda log: encode_json_lines(log).replace(
        b'"reward":1', b'"reward":true'
    ),
    "parquet": lambda log: log.astype({"arm": "category"}).to_parquet(row_group_size=70),
    "xlsx": encode_workbook,
    "gzip": lambda log: gzip.compress(encode_csv(log)),
    "gzipped json lines": lambda log: gzip.compress(encode_json_lines(log)),
    "semicolons and decimal commas": lambda log: encode_csv(log, sep=";", decimal=","),
    "quoted decimal commas": lambda log: encode_csv(log, decimal=","),
    "byte-order mark": lambda log: encode_csv(log, "utf-8-sig"),
    "utf-16": lambda log: encode_csv(log, "utf-16", sep="\t", lineterminator="\r\n"),
    "windows-1252": lambda log: encode_csv(log, "cp1252"),
    "crlf": lambda log: encode_csv(log, lineterminator="\r\n"),
    "cr": lambda log: encode_csv(log, lineterminator="\r"),
    "no last newline": lambda log: encode_csv(log).rstrip(),
    "title rows": lambda log: b"Offers, by day,,,\n,,,,\n\n" + encode_csv(log),
    "empty rows": lambda log: encode_csv(log).replace(b",1\n", b",1\n\n,,,,\n  \n"),
    "rows of bare separators": lambda log: encode_csv(log).replace(b",1\n", b",1\n,,,,\n"),
    "stray spaces": lambda log: encode_csv(log).replace(b",", b" , "),
    "spaces before quotes": lambda log: encode_csv(log, quoting=1).replace(b",", b", "),
    "another case": lambda log: encode_csv(log.rename(columns=str.title)),
    "true and false": lambda log: encode_csv(
        log.assign(reward=log.reward.map({1: "TRUE", 0: "FALSE"}))
    ),
    "newest first": lambda log: encode_csv(log[::-1]),
    "day first": lambda log: encode_csv(log[::-1], date_format="%d/%m/%Y %H:%M"),
    "month first": lambda log: encode_csv(log[::-1], date_format="%m/%d/%y %I:%M %p"),
    "dotted dates": lambda log: encode_csv(log[::-1], date_format="%d.%m.%Y %H:%M:%S"),
    "epoch times": lambda log: encode_csv(log.assign(time=log.time.astype("int64"))[::-1]),
    "time zones": lambda log: encode_csv(
        log.assign(time=log.time.dt.tz_localize("+05:30")).sample(frac=1, random_state=0)
    ),
    "line breaks in a note": lambda log: encode_csv(log.assign(note='one,\n"two"')),
    "a stray quote": lambda log: encode_csv(log.assign(note="x")).replace(b",x", b',5" wide'),
}

"""Seeded logs with the unused columns of real exports: one clean design, and faulty ones."""

import numpy as np
import pandas as pd

SETTINGS = frozendict(reward="converted", arm="variant")


def generate_clean_log(seed, row_count=3000, rate=0.15, lift=1.0, share=0.5):
    """Return a randomised test in time order. Arm B receives `share` of the rows."""
    random = np.random.default_rng(seed)
    is_b = random.random(row_count) < share
    country = random.choice(40, row_count, p=random.dirichlet(np.full(40, 0.5)))
    seconds = np.sort(random.integers(30 * 86400, size=row_count))
    times = pd.Timestamp("2025-03-01") + pd.to_timedelta(seconds, "s")
    base_rate = rate * random.uniform(0.6, 1.4, 40)[country]
    converted = random.random(row_count) < base_rate * (1 + lift * is_b)
    return pd.DataFrame(
        {
            "row": np.arange(row_count),
            "user_id": [f"u{value:x}" for value in random.integers(20 * row_count, size=row_count)],
            "timestamp": times + pd.to_timedelta(random.integers(60, size=row_count), "s"),
            "date": times.strftime("%Y-%m-%d"),
            "country": [f"c{index}" for index in country],
            "age": random.integers(18, 80, row_count),
            "sessions": random.poisson(3, row_count),
            "variant": np.where(is_b, "B", "A"),
            "page_title": np.where(is_b, "New", "Old"),
            "added_to_cart": (converted | (random.random(row_count) < 0.2 + 0.1 * is_b)) * 1,
            "revenue": converted * np.where(is_b, 12.5, 10) * random.integers(1, 30, row_count),
            "converted": converted * 1,
        }
    )


def generate_outcome_log(seed, row_count=3000, name="time_on_page"):
    """Return a randomised test with a continuous outcome of the arm, which predicts the reward."""
    random, log = np.random.default_rng([seed, 3]), generate_clean_log(seed, row_count)
    log_means = 3 + 0.6 * (log["variant"] == "B") + 0.8 * log["converted"]
    return log.assign(**{name: random.lognormal(log_means, 0.6).round(1)})


def generate_score_routed_log(seed, row_count=3000):
    """Return equal arms, where B's share and both rates rise with a continuous attribute."""
    random, log = np.random.default_rng([seed, 4]), generate_clean_log(seed, row_count)
    score = random.random(row_count)
    return log[["row", "user_id", "date", "country"]].assign(
        prior_time_on_page=(100 * score).round(1),
        variant=np.where(random.random(row_count) < score, "B", "A"),
        converted=(random.random(row_count) < 0.05 + 0.7 * score) * 1,
    )


def generate_repeated_user_log(seed, row_count=3000):
    """Return equal arms, with about eight rows for each user and a rate for each user."""
    random, log = np.random.default_rng(seed), generate_clean_log(seed, row_count)
    user_count = row_count // 8
    users = random.integers(user_count, size=row_count)
    return log[["row", "date", "country"]].assign(
        user_id=[f"secret{user}" for user in users],
        variant=random.choice(["A", "B"], user_count)[users],
        converted=(random.random(row_count) < random.beta(0.5, 2, user_count)[users]) * 1,
    )


def generate_routed_log(seed, row_count=3000):
    """Return equal arms, where B receives most of the device with the higher rate."""
    random, log = np.random.default_rng([seed, 1]), generate_clean_log(seed, row_count)
    is_desktop = random.random(row_count) < 0.5
    return log[["row", "user_id", "date", "country"]].assign(
        device=np.where(is_desktop, "secret desktop", "secret phone"),
        variant=np.where(random.random(row_count) < 0.2 + 0.6 * is_desktop, "B", "A"),
        converted=(random.random(row_count) < 0.1 + 0.5 * is_desktop) * 1,
    )


def generate_unsorted_ramp_log(seed, row_count=3000):
    """Return equal arms in random order, where B's share and both rates rise over 30 days."""
    random, log = np.random.default_rng([seed, 2]), generate_clean_log(seed, row_count)
    progress = np.linspace(0, 1, row_count)
    log = log[["user_id", "date", "country"]].assign(
        variant=np.where(random.random(row_count) < progress, "B", "A"),
        converted=(random.random(row_count) < 0.05 + 0.7 * progress) * 1,
    )
    return log.sample(frac=1, random_state=seed, ignore_index=True)


def generate_reversed_log(seed, row_count=3000):
    return generate_clean_log(seed, row_count).drop(columns="timestamp")[::-1]


def generate_grouped_log(seed, row_count=3000):
    """Return a row for each date, arm and outcome, with its count."""
    groups = generate_clean_log(seed, row_count).groupby(["date", "variant", "converted"])
    return groups.size().unstack(fill_value=0).stack().rename("anzahl").reset_index()


# The kind of alarm, the generator, and the column at fault.
FAULTY_LOGS = (
    ("unit", generate_repeated_user_log, "user_id"),
    ("confounder", generate_routed_log, "device"),
    ("confounder", generate_unsorted_ramp_log, "date"),
    ("confounder", generate_score_routed_log, "prior_time_on_page"),
    ("order", generate_reversed_log, "date"),
    ("aggregated", generate_grouped_log, "anzahl"),
)

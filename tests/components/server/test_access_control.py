import asyncio

import pytest
from starlette.datastructures import Headers

from components.server.access_control import AccessControlMiddleware, find_foreign_name


@pytest.mark.parametrize(
    ("host", "origin", "allowed_hosts", "is_loopback", "expected_name"),
    [
        ("[::1]:8501", "http://[::1]:8501", [], True, None),
        ("localhost.invalid", None, [], True, "localhost.invalid"),
        ("localhost", "null", [], True, ""),
        ("localhost", "http://[", [], True, ""),
        ("127.0.0.1:8501", "https://a.shop.invalid", ["*.shop.invalid"], True, None),
        ("127.0.0.1:8501", "https://myshop.invalid", ["*.shop.invalid"], True, "myshop.invalid"),
        ("room.invalid:8501", "http://room.invalid:8501", [], False, None),
        ("room.invalid:8501", "http://other.invalid", [], False, "other.invalid"),
        ("room.invalid", None, ["shop.invalid"], False, "room.invalid"),
    ],
)
def test_foreign_name_is_found(host, origin, allowed_hosts, is_loopback, expected_name):
    headers = Headers({"host": host} | ({"origin": origin} if origin else {}))
    assert find_foreign_name(headers, allowed_hosts, is_loopback) == expected_name


def test_streamlit_gets_no_origin_that_would_trigger_its_ip_lookup():
    scopes = []

    async def record_scope(scope, receive, send):
        scopes.append(scope)

    headers = [(b"host", b"127.0.0.1"), (b"origin", b"http://[::1]")]
    middleware = AccessControlMiddleware(record_scope)
    asyncio.run(middleware({"type": "websocket", "headers": headers}, None, None))
    assert [scope["headers"] for scope in scopes] == [headers[:1]]

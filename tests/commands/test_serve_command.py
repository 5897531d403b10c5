import socket


def test_port_in_use_gives_one_line_error(command):
    with socket.create_server(("127.0.0.1", 0)) as server_socket:
        port = server_socket.getsockname()[1]
        status, _, errors = command("--port", port)
    assert (status, errors) == (
        2,
        f"banditscope: Port {port} is in use. Pick another with --port.\n",
    )


def test_invalid_allowed_host_is_rejected(command):
    status, _, errors = command("--allowed-host", "two words")
    assert status == 2
    assert "--allowed-host must be a host name" in errors

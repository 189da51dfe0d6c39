import pytest

from tests.deploy.trace import egress, reached

V4 = '{{sa_family=AF_INET, sin_port=htons({}), sin_addr=inet_addr("{}")}}'
V6 = (
    "{{sa_family=AF_INET6, sin6_port=htons({}), sin6_flowinfo=htonl(0), "
    'inet_pton(AF_INET6, "{}", &sin6_addr), sin6_scope_id=0}}'
)
QUIET = f"""
71 connect(7, {V4.format(8000, "127.0.0.1")}, 16) = -1 EINPROGRESS (Operation now in progress)
72 connect(9, {V6.format(6380, "::ffff:127.0.0.5")}, 28 <unfinished ...>
73 connect(3, {{sa_family=AF_UNIX, sun_path="/tmp/gr-x/sockets/raylet"}}, 26) = 0
72 <... connect resumed>) = 0
71 sendto(7, "POST /v1"..., 212, 0, NULL, 0) = 212
74 connect(4, {V6.format(8100, "::1")}, 28) = 0
"""


def test_loopback_and_unix_sockets_are_no_egress():
    assert reached(QUIET) == {("127.0.0.1", 8000), ("::ffff:127.0.0.5", 6380), ("::1", 8100)}
    assert egress(QUIET) == set()


@pytest.mark.parametrize(
    ("line", "found"),
    [
        (f"connect(5, {V4.format(443, '192.0.2.7')}, 16) = -1 ENETUNREACH", "192.0.2.7 port 443"),
        (f"connect(5, {V4.format(53, '127.0.0.53')}, 16) = 0", "127.0.0.53 port 53"),
        (f"connect(5, {V6.format(80, '2001:db8::1')}, 28 <unfinished ...>", "2001:db8::1 port 80"),
        (f'sendto(5, "x", 1, 0, {V4.format(8125, "10.0.0.9")}, 16) = 1', "10.0.0.9 port 8125"),
        (
            f"sendmsg(5, {{msg_name={V6.format(9, '::ffff:192.0.2.7')}, msg_namelen=28}}, 0) = 1",
            "::ffff:192.0.2.7 port 9",
        ),
        (
            'connect(5, {sa_family=AF_UNIX, sun_path="/run/systemd/resolve/io"}, 42) = 0',
            "/run/systemd/resolve/io",
        ),
    ],
)
def test_any_other_address_or_look_up_is_found(line, found):
    assert egress(f"{QUIET}75 {line}\n") == {found}


def test_an_address_in_an_unknown_form_is_not_passed_over():
    with pytest.raises(AssertionError, match="not understood"):
        egress('75 connect(5, {sa_family=AF_INET, sa_data="..."}, 8) = 0')

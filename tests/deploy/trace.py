"""Reading what strace saw a tree of processes try to reach."""

import ipaddress
import re

CALLS = "connect,sendto,sendmsg,sendmmsg"
_ADDRESS = re.compile(
    r'sin6?_port=htons\((\d+)\),[^{}]*?(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"'
)
_RESOLVER = re.compile(r'sun_path="([^"]*(?:systemd/resolve|avahi)[^"]*)"')
_NAME_PORTS = (53, 853, 5353, 5355)


def traced(file):
    """A prefix for a command. `-s` also cuts short the messages of one `sendmmsg`."""
    return ["strace", "-f", "-qq", "--seccomp-bpf", "-s8", f"-etrace={CALLS}", "-o", file]


def reached(trace):
    found = _ADDRESS.findall(trace)
    assert len(found) == trace.count("sa_family=AF_INET"), "an address was not understood"
    return {(address, int(port)) for port, address in found}


def egress(trace):
    """Each address beyond loopback, and each name look-up, even through a local resolver."""
    return {
        f"{address} port {port}"
        for address, port in reached(trace)
        if port in _NAME_PORTS or not _is_loopback(address)
    } | set(_RESOLVER.findall(trace))


def _is_loopback(text):
    address = ipaddress.ip_address(text)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback

"""Keeps LSL on this machine, or on it and one named host, and finds streams there."""

import configparser
import json
import os
import socket
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from defusedxml import ElementTree

from tracker.errors import TrackerError
from tracker.sources.lsl_channels import StreamDescription
from tracker.textfiles import read_text

RESOLVE_S = 1.0
ANSWER_S = 5.0

_peers: set[str] = set()
"""liblsl reads its configuration once in a process."""


def load_lsl(host: str | None) -> ModuleType:
    """pylsl, set to send its queries to this machine and `host` alone."""
    try:
        import pylsl
    except (ImportError, RuntimeError, OSError) as error:
        raise TrackerError(
            "The LSL library did not load. Install liblsl, and name its file in the variable PYLSL_LIB."
        ) from error
    peers = {"127.0.0.1", _address(host)}
    if not _peers:
        try:
            pylsl.set_config_content(configuration(peers))
        except NotImplementedError as error:
            raise TrackerError(
                "This liblsl cannot be kept to this machine. Install 1.17.7 or later."
            ) from error
        _peers.update(peers)
    elif not peers <= _peers:
        raise TrackerError(f"LSL was started without the host {host}. Start Lelantus again to reach it.")
    return pylsl


def configuration(peers: set[str]) -> str:
    """The lab's session and ports still apply, or its streams would be invisible; its scope does not.

    Only checked values are passed on, as liblsl answers a bad one by multicasting to the whole network.
    """
    own = _own_configuration()
    ports = [
        f"{key} = {own.get('ports', key)}"
        for key in ("MulticastPort", "BasePort", "PortRange")
        if own.get("ports", key, fallback="").isdecimal() and own.getint("ports", key) < 2**16
    ]
    session = own.get("lab", "SessionID", fallback="").partition("\n")[0] or "default"
    return "\n".join([
        "[ports]", "IPv6 = disable", *ports,
        "[multicast]", "ResolveScope = machine", "ListenAddress = 127.0.0.1", "Interfaces = {127.0.0.1}",
        "[lab]", f"KnownPeers = {{{', '.join(sorted(peers))}}}", f"SessionID = {session}",
        "[log]", "level = -3", "",
    ])  # fmt: skip


def _own_configuration() -> configparser.ConfigParser:
    """The first file in liblsl's order of search."""
    places = ["lsl_api.cfg", "~/lsl_api/lsl_api.cfg", "/etc/lsl_api/lsl_api.cfg"]
    paths = [Path(place).expanduser() for place in [os.environ.get("LSLAPICFG", ""), *places]]
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    if path := next((path for path in paths if path.is_file()), None):
        try:
            parser.read_string(read_text(path))
        except configparser.Error as error:
            raise TrackerError(
                f"The LSL settings in {path} are not valid INI. Mend or remove them."
            ) from error
    return parser


def _address(host: str | None) -> str:
    try:
        return socket.gethostbyname(host) if host else "127.0.0.1"
    except (OSError, UnicodeError) as error:
        raise TrackerError(f"The LSL host {host} is unknown. Check its name, or give its address.") from error


def resolve_streams(host: str | None, wait_s: float = RESOLVE_S) -> list[Any]:
    """The numeric streams of `host`, or of this machine, as pylsl's StreamInfo."""
    pylsl = load_lsl(host)
    streams = [info for info in pylsl.resolve_streams(wait_s) if info.channel_format() != pylsl.cf_string]
    here = socket.gethostname()
    remote = host is not None and not _address(host).startswith("127.") and not _is_own_address(host)
    streams = [info for info in streams if not remote or info.hostname() != here]
    return sorted(streams, key=lambda info: (info.name(), info.source_id()))


def _is_own_address(host: str) -> bool:
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind((_address(host), 0))
    except OSError:
        return False
    return True


def describe(xml: str) -> StreamDescription:
    root = ElementTree.fromstring(xml)
    channels = [
        {entry.tag: entry.text or "" for entry in channel}
        for channel in root.iterfind("desc/channels/channel")
    ]
    return StreamDescription(
        root.findtext("name", ""),
        root.findtext("type", ""),
        int(root.findtext("channel_count")),
        channels,
        float(root.findtext("nominal_srate")),
    )


def _list_streams(host: str | None) -> dict[str, Any]:
    try:
        pylsl = load_lsl(host)
        streams = []
        for info in resolve_streams(host):
            try:
                streams.append((info.source_id(), pylsl.StreamInlet(info).info(ANSWER_S).as_xml()))
            except (pylsl.util.TimeoutError, pylsl.util.LostError):
                continue
        return {"streams": streams}
    except TrackerError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    print(json.dumps(_list_streams(sys.argv[1] or None)))

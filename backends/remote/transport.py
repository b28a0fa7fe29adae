"""An HTTP client that sends code and the key to the endpoint, and nowhere else."""

import os
import socket
import ssl
from contextlib import suppress
from ipaddress import ip_address
from uuid import uuid4

import httpx
import truststore

from backends.remote.endpoint import Endpoint
from backends.remote.faults import CHECK_PROXY, ServerError

# For a load balancer, which should keep an editor on the replica that has its prompts cached.
SESSION_HEADER = "X-Infilld-Session"

_CONNECT_S = 5
# Longer than a pause for thought, so that the next keystroke needs no handshake.
_KEEP_ALIVE_S = 60


def client_for(endpoint: Endpoint) -> httpx.AsyncClient:
    headers = {"Content-Type": "application/json", SESSION_HEADER: uuid4().hex}
    if endpoint.key:
        headers["Authorization"] = f"Bearer {endpoint.key}"
    try:
        url = httpx.URL(endpoint.root)
        return httpx.AsyncClient(
            base_url=url,
            headers=headers,
            verify=_trusted(endpoint.ca_file),
            trust_env=not is_loopback(url.host),
            follow_redirects=False,
            # Any byte would reset a read timeout, so `HttpClient` keeps the time itself.
            timeout=httpx.Timeout(None, connect=_CONNECT_S),
            limits=httpx.Limits(max_keepalive_connections=8, keepalive_expiry=_KEEP_ALIVE_S),
        )
    except (ValueError, httpx.InvalidURL) as error:
        # The reason is left out, since a proxy's address may hold a password.
        raise ServerError(
            f"Cannot use {endpoint.root} or its proxy, whose URL must start with http://, https://"
            f" or socks5://. {CHECK_PROXY}",
            setting="endpoint",
        ) from error


def is_loopback(host: str) -> bool:
    with suppress(OSError):  # Also short forms, such as 127.1.
        host = socket.inet_ntoa(socket.inet_aton(host))
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _trusted(ca_file: str) -> ssl.SSLContext:
    """The system's authorities, and the user's own."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Only on Linux does the system's store follow the variable.
    for file in filter(None, (os.environ.get("SSL_CERT_FILE"), ca_file)):
        try:
            context.load_verify_locations(file)
        except OSError as error:
            cause = f"Cannot read certificates from {file} ({error.strerror})."
            if file != ca_file:
                raise ServerError(f"{cause} Check SSL_CERT_FILE.") from error
            raise ServerError(f"{cause} Set ca_file to a PEM file.", setting="ca_file") from error
    return context

"""An HTTP client that sends code and the key to the endpoint, and nowhere else."""

import socket
import ssl
from contextlib import suppress
from ipaddress import ip_address
from uuid import uuid4

import httpx

from backends.remote.endpoint import Endpoint
from backends.remote.faults import ServerError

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
            timeout=httpx.Timeout(endpoint.patience_s, connect=_CONNECT_S),
            limits=httpx.Limits(max_keepalive_connections=8, keepalive_expiry=_KEEP_ALIVE_S),
        )
    except (ValueError, ImportError, httpx.InvalidURL) as error:
        # The reason is left out, since a proxy's address may hold a password.
        raise ServerError(
            f"Cannot use {endpoint.root}. Check endpoint, and HTTP_PROXY, HTTPS_PROXY or ALL_PROXY."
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
    """The usual authorities, the system's, and the user's own."""
    try:
        context = httpx.create_ssl_context()
        context.load_default_certs()
        if ca_file:
            context.load_verify_locations(ca_file)
    except OSError as error:
        raise ServerError(
            f"Cannot read certificates from {ca_file or 'SSL_CERT_FILE'} ({error.strerror})."
            " Set ca_file to a PEM file."
        ) from error
    return context

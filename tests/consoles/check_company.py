"""A company's network: a proxy in front of everything, and an authority of the company's own that the machine trusts.

The proxy and the console are stand-ins on loopback. Whatever host it is asked for, the proxy answers in its place, as a
proxy that inspects TLS does.
"""
import socket
import socketserver
import ssl
import subprocess
import threading

from user import User, same

HOST = "console.invalid"
ALERTS = b'[{"number": 1, "state": "open"}]'


def read_head(client: socket.socket, head: bytes) -> bytes:
    while not head.endswith(b"\r\n\r\n") and (more := client.recv(4096)):
        head += more
    return head


class Proxy(socketserver.BaseRequestHandler):
    """Speaks HTTP's CONNECT and SOCKS 5."""

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)

    def handle(self) -> None:
        self.request.settimeout(30)
        greeting = self.request.recv(4096)
        if greeting.startswith(b"\x05"):
            self.request.sendall(b"\x05\x00")
            asked = self.request.recv(4096)
            self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        else:
            asked = read_head(self.request, greeting)
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        assert HOST.encode() in asked, asked
        try:
            self.serve(self.tls.wrap_socket(self.request, server_side=True))
        except OSError:
            # The client has refused the certificate.
            return

    def serve(self, client: socket.socket) -> None:
        with client:
            read_head(client, b"")
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(ALERTS), ALERTS))


def check(user: User) -> None:
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -CA ca.pem -CAkey ca.key"
    own = f"-subj /CN=proxy -keyout proxy.key -out proxy.pem -addext subjectAltName=DNS:{HOST}"
    subprocess.run(f"{new} {own} -addext basicConstraints=CA:FALSE".split(), cwd=user.folder, check=True, capture_output=True)
    Proxy.tls.load_cert_chain(user.folder / "proxy.pem", user.folder / "proxy.key")
    user.source("company.toml", kind="github", url=f"https://{HOST}", repository="a/b", token_env="PASSWORD", retries=0)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Proxy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        place = f"127.0.0.1:{server.server_address[1]}"
        clean = "unset https_proxy HTTPS_PROXY all_proxy ALL_PROXY no_proxy NO_PROXY SSL_CERT_DIR; export PASSWORD=made-up;"
        user.run("mkdir authorities && cp ca.pem authorities/")
        for proxy, trust in [
            (f"HTTPS_PROXY={place}", "SSL_CERT_FILE=ca.pem"),
            (f"all_proxy=socks5h://{place}", "SSL_CERT_DIR=authorities"),
        ]:
            same(user.run(f"{clean} {proxy} {trust} cutline pull company.toml").count("cutline_key"), 1)
        said = user.run(f"{clean} HTTPS_PROXY={place} cutline pull company.toml", 2)
        assert "through the proxy in HTTPS_PROXY" in said and "private authority" in said, said
        server.shutdown()

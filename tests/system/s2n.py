"""TLS by the s2n library, set up as Slurm's tls/s2n sets it up, and relays that put it before Slurm's own programs."""

import contextlib
import ctypes
import os
import socket
import threading
from ctypes import byref, c_char_p, c_int, c_size_t, c_ssize_t, c_uint8, c_void_p

DEFAULT_POLICY = "20230317"
_SERVER, _CLIENT = 0, 1
_CLIENT_CERTIFICATE_OPTIONAL, _NO_PAUSE_AFTER_ERRORS = 2, 1
_ANY_HOST = ctypes.CFUNCTYPE(c_uint8, c_void_p, c_size_t, c_void_p)(lambda *_: 1)

_library = ctypes.CDLL(os.environ["S2N_LIBRARY"])
_library.s2n_config_new_minimal.restype = _library.s2n_connection_new.restype = c_void_p
_library.s2n_recv.restype = _library.s2n_send.restype = c_ssize_t
_library.s2n_errno_location.restype = ctypes.POINTER(c_int)
_library.s2n_strerror_name.restype = c_char_p


def _call(name, *arguments):
    result = getattr(_library, "s2n_" + name)(*arguments)
    if result < 0:
        raise ConnectionError(_library.s2n_strerror_name(_library.s2n_errno_location()[0]).decode())
    return result


_call("init")


def config(authority, certificate=None, key=None, policy=DEFAULT_POLICY):
    made = c_void_p(_library.s2n_config_new_minimal())
    _call("config_set_cipher_preferences", made, policy.encode())
    _call("config_set_verify_host_callback", made, _ANY_HOST, None)
    _call("config_set_client_auth_type", made, _CLIENT_CERTIFICATE_OPTIONAL)
    _call("config_add_pem_to_trust_store", made, authority.read_bytes())
    if certificate:
        _call("config_add_cert_chain_and_key", made, certificate.read_bytes(), key.read_bytes())
    return made


class Stream:
    """TLS on a blocking socket. One thread may send while another receives."""

    def __init__(self, link, settings, server=False):
        self.socket = link
        self._handle = c_void_p(_library.s2n_connection_new(_SERVER if server else _CLIENT))
        _call("connection_set_config", self._handle, settings)
        _call("connection_set_blinding", self._handle, _NO_PAUSE_AFTER_ERRORS)
        _call("connection_set_fd", self._handle, link.fileno())
        _call("negotiate", self._handle, byref(c_int()))

    def version(self):
        return {33: "1.2", 34: "1.3"}[_call("connection_get_actual_protocol_version", self._handle)]

    def recv(self, most):
        buffer = ctypes.create_string_buffer(most)
        count = _call("recv", self._handle, buffer, c_ssize_t(most), byref(c_int()))
        return buffer.raw[:count]

    def sendall(self, data):
        while data:
            data = data[_call("send", self._handle, data, c_ssize_t(len(data)), byref(c_int())):]

    def shutdown(self, how):
        with contextlib.suppress(ConnectionError):
            _call("shutdown_send", self._handle, byref(c_int()))
        self.socket.shutdown(how)


def _copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 14):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_WR)


class Relay:
    """Passes connections from `address` on to `target`, where they come from the host `source`.

    It is a TLS server if `server` is set, and otherwise a TLS client. `settings` may be replaced at any time.
    """

    def __init__(self, address, target, settings, server=False, source="127.0.0.1"):
        self.settings = settings
        self._source, self._target, self._server = (source, 0), target, server
        threading.Thread(target=self._accept, args=[socket.create_server(address)], daemon=True).start()

    def _accept(self, listener):
        while True:
            threading.Thread(target=self._serve, args=[listener.accept()[0]], daemon=True).start()

    def _serve(self, near):
        with near, contextlib.suppress(OSError), socket.create_connection(self._target, None, self._source) as far:
            for link in near, far:
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            plain, secured = (far, near) if self._server else (near, far)
            stream = Stream(secured, self.settings, self._server)
            back = threading.Thread(target=_copy, args=[stream, plain], daemon=True)
            back.start()
            _copy(plain, stream)
            back.join()

"""A connection that waits out restarts and never shows its password."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import redis
from platformdirs import user_state_dir
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry
from redis.sentinel import MasterNotFoundError

from .errors import ClusterError, OutOfMemory

PATIENCE = 120.0
"""The seconds for which a client waits for a Redis that it had reached, before it gives up."""
_SOCKET_TIMEOUT = 6.0
_PREFIX = re.compile(r"[A-Za-z0-9_.:/-]{1,100}")
_PASSING = (
    redis.ConnectionError,
    redis.TimeoutError,
    redis.OutOfMemoryError,
    redis.ReadOnlyError,
    redis.exceptions.ExecAbortError,
)
_PASSING_REPLIES = ("OOM", "MISCONF", "BUSY", "LOADING", "UNBLOCKED", "maxmemory")
_MOVED_REPLIES = ("READONLY", "NOREPLICAS", "MASTERDOWN", "read only replica")
_OF_A_CLUSTER = ("same slot", "non local key", "cluster", "CLUSTERDOWN", "Hash slot")
_SENTINEL = "+sentinel"
_BAD_URL = (
    "the Redis URL is not valid; write redis://[[user]:password@]host[:port][/db], rediss://..., "
    "redis+sentinel://host:port,host:port/name[/db] or unix:///path, "
    "with any of @ / ? # % in the password percent-encoded"
)

T = TypeVar("T")
Notify = Callable[[str], None]


def _address(url: str) -> str:
    """The URL without its credentials and options. One that a password has broken is refused,
    since part of that password would be taken for the host."""
    try:
        parts = urlsplit(url)
        hosts = parts.netloc.rpartition("@")[2]
        _ = [urlsplit(f"//{host}").port for host in hosts.split(",")]
    except ValueError:
        raise ClusterError(_BAD_URL) from None
    stray = "@" in parts.path + parts.fragment or "@" in parts.query.split("=")[0]
    path = r"/[\w.-]+(/[0-9]*)?" if parts.scheme.endswith(_SENTINEL) else r"/?[0-9]*"
    if parts.scheme != "unix" and (stray or not re.fullmatch(path, parts.path)):
        raise ClusterError(_BAD_URL)
    return f"{parts.scheme}://{hosts}{parts.path}"


def _says(error: Exception, words: tuple[str, ...]) -> bool:
    """Redis 6.2 gives every error inside a script the same code."""
    return any(word in str(error) for word in words)


def _sentinel_refused(error: Exception) -> bool:
    """The client keeps only the text of each Sentinel's answer."""
    return isinstance(error, MasterNotFoundError) and _says(error, ("AuthenticationError",))


def is_out_of_memory(error: Exception) -> bool:
    """Whether Redis refused a write for that reason."""
    return isinstance(error, redis.OutOfMemoryError) or _says(error, ("maxmemory",))


def url_file(port: int) -> Path:
    """Where `tds up` leaves its private Redis's URL, with the password, for its user alone."""
    return Path(user_state_dir("tds"), f"redis-{port}.url")


def _with_saved_password(url: str) -> str:
    parts = urlsplit(url)
    is_local = parts.scheme == "redis" and parts.hostname in ("127.0.0.1", "localhost")
    if is_local and "@" not in parts.netloc:
        with suppress(OSError):
            saved = urlsplit(url_file(parts.port or 6379).read_text().strip())
            return parts._replace(netloc=saved.netloc).geturl()
    return url


def _client(url: str) -> Any:
    settings: dict[str, Any] = {
        "socket_timeout": _SOCKET_TIMEOUT,
        "socket_connect_timeout": _SOCKET_TIMEOUT / 2,
        "retry": Retry(NoBackoff(), 1, (redis.ConnectionError,)),
    }
    start, mark, query = url.partition("?")
    parts = urlsplit(url := start + mark + query.replace("+", "%2B"))  # It would be a space.
    if not parts.scheme.endswith(_SENTINEL):
        return redis.Redis.from_url(url, **settings)
    login, at, hosts = parts.netloc.rpartition("@")
    name, _, database = parts.path[1:].partition("/")
    scheme = parts.scheme.removesuffix(_SENTINEL)
    options = parse_url(f"{scheme}://{login}{at}master/{database}?{parts.query}")  # type: ignore[no-untyped-call]
    tls = {key: value for key, value in options.items() if key.startswith("ssl_")}
    tls |= {"ssl": True} if options.pop("connection_class", None) else {}
    own = {key: options.pop(f"sentinel_{key}", None) for key in ("username", "password")}
    options.pop("host")
    places = [urlsplit(f"//{host}") for host in hosts.split(",")]
    sentinels = [(place.hostname or "", place.port or 26379) for place in places]
    watchers = redis.Sentinel(sentinels, sentinel_kwargs=settings | tls | own)
    return watchers.master_for(name, **settings | options | tls)


class Connection:
    """Redis under a key prefix. `notify` hears why a call is waiting."""

    def __init__(self, url: str, prefix: str, notify: Notify | None = None) -> None:
        if not _PREFIX.fullmatch(prefix):
            raise ClusterError("a key prefix is 1 to 100 letters, digits and _ . : / -")
        self.prefix = prefix
        self.address = _address(url)
        self.notify: Notify = notify or (lambda _: None)
        self.patience = PATIENCE
        try:
            self.redis = _client(_with_saved_password(url))
            # A URL that is shared with other programs may ask for text. Our values are bytes.
            self.redis.connection_pool.connection_kwargs["decode_responses"] = False
            self.redis.connection_pool.make_connection()
        except (ValueError, TypeError, redis.RedisError):
            raise ClusterError(_BAD_URL) from None

    def key(self, *parts: str) -> str:
        """A key under the prefix."""
        return ":".join((self.prefix, *parts))

    def check(self) -> None:
        """Fail at once if Redis is not there. One that is still loading its data is there."""
        try:
            self.redis.exists(self.key("counters"))
        except redis.BusyLoadingError:
            pass
        except redis.RedisError as error:
            raise ClusterError(self._describe(error)) from None

    def call(self, action: Callable[[], T]) -> T:
        """Do something that is safe to repeat, again and again while Redis is away or full."""
        deadline, pause, told = time.monotonic() + self.patience, 0.05, False
        while True:
            try:
                return action()
            except redis.RedisError as error:
                passing = isinstance(error, _PASSING) or _says(error, _PASSING_REPLIES)
                if isinstance(error, redis.ReadOnlyError) or _says(error, _MOVED_REPLIES):
                    # The same address may now lead to another server.
                    self.redis.connection_pool.disconnect(inuse_connections=False)
                    passing = True
                refused = isinstance(error, redis.AuthenticationError) or _sentinel_refused(error)
                if refused or not passing or time.monotonic() >= deadline:
                    kind = OutOfMemory if is_out_of_memory(error) else ClusterError
                    raise kind(self._describe(error)) from None
                if not told:
                    self.notify(f"{self._describe(error)}; waiting for it")
                    told = True
            time.sleep(pause)
            pause = min(2 * pause, 1.0)

    def _info(self, section: str) -> dict[str, Any]:
        """Empty if Redis will not say."""
        try:
            return dict(self.redis.info(section))
        except redis.RedisError:
            return {}

    def memory(self) -> int:
        """The bytes that Redis may use, or 0."""
        info = self._info("memory")
        return int(info.get("maxmemory") or info.get("total_system_memory") or 0)

    def server(self) -> str:
        """What tells this server's process from any other, or nothing."""
        return str(self._info("server").get("run_id", ""))

    def _describe(self, error: redis.RedisError) -> str:
        if isinstance(error, redis.AuthenticationError):
            return f"Redis at {self.address} refused the user name or password, or needs one"
        if _sentinel_refused(error):
            wanted = "sentinel_username or sentinel_password"
            return f"Sentinel at {self.address} refused the {wanted} in the URL, or needs one"
        if is_out_of_memory(error):
            return f"Redis at {self.address} is out of memory (raise maxmemory, or delete runs)"
        text = str(error)[:300].rstrip(".")
        if isinstance(error, redis.exceptions.ClusterError | redis.exceptions.AskError) or _says(
            error, _OF_A_CLUSTER
        ):
            return f"Redis at {self.address} is a Redis Cluster; use one server, or Sentinel"
        if isinstance(error, redis.exceptions.NoPermissionError) or re.search("ACL|access", text):
            needed = f"~{self.prefix}:* ~rq:* +@all -@dangerous"
            return f"Redis at {self.address} forbids this user something; it needs {needed}"
        if isinstance(error, redis.ConnectionError | redis.TimeoutError):
            return f"cannot reach Redis at {self.address}: {text}"
        return f"Redis at {self.address} answered: {text}"

"""A project's key: made from its passphrase, and kept by the operating system if the user wishes."""

import base64
import contextlib
import hashlib
import hmac
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from deprisk_desktop.domain.errors import DepRiskError, NotAProjectError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

# An encrypted file looks like noise. Marking its salt, the only part in the clear, is what lets us tell
# a wrong passphrase from a file that is no project.
MARK = b"DRSK"
SALT_BYTES = 16
PAGE_BYTES = 4096
SQLCIPHER_ROUNDS = 256_000
SERVICE = "DepRisk Desktop"


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)
    salt: bytes

    @classmethod
    def derive(cls, passphrase: str, salt: bytes) -> Key:
        """SQLCipher's own derivation, so that its standard tools open the file with the same passphrase."""
        typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
        return cls(hashlib.pbkdf2_hmac("sha512", typed, salt, SQLCIPHER_ROUNDS, 32), salt)

    @classmethod
    def typed(cls, words: str, salt: bytes) -> Iterator[Key]:
        """What a user may mean: a recovery key, if it looks like one, or a passphrase."""
        letters = re.sub(r"[\s-]", "", words.upper()).translate(str.maketrans("018", "OIB"))
        if re.fullmatch(r"[A-Z2-7]{52}", letters):
            yield cls(base64.b32decode(f"{letters}===="), salt)
        yield cls.derive(words, salt)

    @property
    def recovery(self) -> str:
        return "-".join(re.findall(r"\w{4}", base64.b32encode(self.secret).decode()))

    @property
    def literal(self) -> str:
        """For a PRAGMA, which takes no parameters."""
        return f"\"x'{self.secret.hex()}{self.salt.hex()}'\""

    def fits(self, path: Path) -> bool:
        """Whether any of the file's first pages bears this key's mark, as SQLCipher 4 makes it. Damage spares some."""
        signing = hashlib.pbkdf2_hmac("sha512", self.secret, bytes(byte ^ 0x3A for byte in self.salt), 2, 32)
        with path.open("rb") as file:
            pages = [file.read(PAGE_BYTES) for _ in range(64)]
        pages[0] = pages[0][SALT_BYTES:]
        return any(
            hmac.digest(signing, page[:-64] + number.to_bytes(4, "little"), "sha512") == page[-64:]
            for number, page in enumerate(pages, 1)
        )


def new_salt() -> bytes:
    return MARK + os.urandom(SALT_BYTES - len(MARK))


def read_salt(path: Path) -> bytes:
    if not path.exists():
        raise NotAProjectError(f"There is no project at {path}. Check the path, or make a new project there.")
    salt = b""
    if path.is_file():
        with path.open("rb") as file:
            salt = file.read(SALT_BYTES)
    if len(salt) < SALT_BYTES or not salt.startswith(MARK):
        raise NotAProjectError(
            f"{path.name} is not a DepRisk project, and was left as it is. If it was one, its start is damaged: "
            "restore a backup. To study a file of posts, make a new project and import it."
        )
    return salt


def system_keyring() -> KeyringBackend | None:
    """The operating system's own store, if it runs. keyring's own choice could be a plain-text plug-in."""
    backend: KeyringBackend
    if sys.platform == "win32":
        from keyring.backends.Windows import WinVaultKeyring

        backend = WinVaultKeyring()
        backend.persist = "local machine"  # by default an entry roams with the user's profile
    elif sys.platform == "darwin":
        from keyring.backends.macOS import Keyring

        backend = Keyring()
    else:
        from keyring.backends.SecretService import Keyring

        backend = Keyring()
    return backend if type(backend).viable else None


def recall(salt: bytes) -> Key | None:
    from keyring.errors import KeyringError

    try:
        secret = (backend := system_keyring()) and backend.get_password(SERVICE, salt.hex())
    except KeyringError:  # locked, or the user declined: the passphrase is asked for instead
        return None
    return Key(bytes.fromhex(secret), salt) if secret else None


def remember(key: Key) -> None:
    from keyring.errors import KeyringError

    if backend := system_keyring():
        with contextlib.suppress(KeyringError):  # reading back is the test
            backend.set_password(SERVICE, key.salt.hex(), key.secret.hex())
    if recall(key.salt) != key:
        raise DepRiskError(
            "This computer has no unlocked system keyring, so the key was not remembered. "
            "The project is fine; it will ask for its passphrase each time."
        )


def forget(salt: bytes) -> bool:
    """Whether there was a key to forget."""
    backend = system_keyring()
    if backend is None or recall(salt) is None:
        return False
    backend.delete_password(SERVICE, salt.hex())
    return True

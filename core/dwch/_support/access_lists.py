"""Closing a folder to other users on Windows, where a mode means nothing."""

import sys
from contextlib import suppress
from pathlib import Path

import pywintypes
import win32security as security

assert sys.platform == "win32"

_THIS_PROCESS, _ALL_ACCESS = -1, 0x1F01FF  # as GetCurrentProcess() and FILE_ALL_ACCESS
_INHERITED = security.OBJECT_INHERIT_ACE | security.CONTAINER_INHERIT_ACE


def restrict(folder: Path) -> None:
    """Give it the rules of a user's own folder: that user, the system and the administrators. Its files follow."""
    with suppress(pywintypes.error):  # it may be missing, or on FAT
        token = security.OpenProcessToken(_THIS_PROCESS, security.TOKEN_QUERY)
        known = (security.WinLocalSystemSid, security.WinBuiltinAdministratorsSid)
        trusted = [security.GetTokenInformation(token, security.TokenUser)[0], *map(security.CreateWellKnownSid, known)]
        place, part = (str(folder), security.SE_FILE_OBJECT), security.DACL_SECURITY_INFORMATION
        present = security.GetNamedSecurityInfo(*place, part).GetSecurityDescriptorDacl()  # None lets everyone in
        if present is None or any(present.GetAce(each)[-1] not in trusted for each in range(present.GetAceCount())):
            rules = security.ACL()
            for account in trusted:
                rules.AddAccessAllowedAceEx(security.ACL_REVISION, _INHERITED, _ALL_ACCESS, account)
            security.SetNamedSecurityInfo(
                *place, part | security.PROTECTED_DACL_SECURITY_INFORMATION, None, None, rules, None
            )

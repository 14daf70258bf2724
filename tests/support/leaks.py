"""Looking for text that a built site should not hold."""

from io import BytesIO
from zipfile import ZipFile

from support.sites import contents


def files_holding(folder, needle):
    """The files beneath a folder that hold these bytes, looking inside archives too."""

    def holds(data):
        if data.startswith(b"PK\x03\x04"):
            archive = ZipFile(BytesIO(data))
            return any(holds(archive.read(name)) for name in archive.namelist())
        return needle in data

    return [name for name, data in contents(folder).items() if holds(data)]

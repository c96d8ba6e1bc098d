"""A MusicXML file, plain or compressed, as an element tree in partwise form."""

import io
import zipfile
import zlib
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from encoders.errors import InputError

MAX_XML_BYTES = 32 * 2**20


def open_musicxml(content: bytes) -> Element:
    try:
        root = ElementTree.fromstring(_unpacked(content))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"not valid XML ({error}); export it again as MusicXML") from None
    if root.tag == "score-timewise":
        _regroup_by_part(root)
    elif root.tag != "score-partwise":
        raise InputError("not a MusicXML score; export it again as MusicXML")
    return root


def _regroup_by_part(root: Element) -> None:
    parts: dict[str, Element] = {}
    for measure in root.findall("measure"):
        for share in measure.findall("part"):
            if (name := share.get("id", "")) not in parts:
                parts[name] = SubElement(root, "part", id=name)
            SubElement(parts[name], "measure", measure.attrib).extend(share)


def _unpacked(content: bytes) -> bytes:
    if not content.startswith(b"PK"):
        return content
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # container.xml should name the score, but is often malformed.
            scores = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith("xml")
                and not member.filename.startswith(("META-INF", "__MACOSX"))
            ]
            score = max(scores, key=lambda member: member.file_size)
            if score.file_size > MAX_XML_BYTES:
                raise InputError(f"it unpacks past the limit of {MAX_XML_BYTES >> 20} MB; split it")
            return archive.read(score)
    except zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError, OSError:
        raise InputError("the archive is damaged or holds no score; export it again") from None

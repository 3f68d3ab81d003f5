"""SubRip subtitles, a row for each."""

import pandas as pd
import pysubs2
from pysubs2.time import ms_to_str

from heedful.data.files import File
from heedful.errors import InputError

_LONGEST_SUBTITLE = 2000  # characters. The parser's time grows with the square of this


def read_subtitles(file: File) -> pd.DataFrame:
    """`start` and `text`, on one line and without its formatting."""
    text = file.text().strip()
    file.check_rows(text.count("-->"))
    if max(map(len, text.split("-->"))) > _LONGEST_SUBTITLE:
        raise InputError(f"{file.name} is not SubRip, or has a subtitle of over {_LONGEST_SUBTITLE:,} characters.")
    subtitles = pysubs2.SSAFile.from_string(text, "srt")
    rows = [(ms_to_str(subtitle.start), " ".join(subtitle.plaintext.split())) for subtitle in subtitles]
    if not rows:
        raise InputError(f"{file.name} holds no subtitle with a line such as 00:00:01,000 --> 00:00:02,500.")
    return pd.DataFrame(rows, columns=["start", "text"], dtype=str)

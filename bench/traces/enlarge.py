"""Makes a long trace from a real one, by repeating its events later in time.

Usage: enlarge.py TRACE.json.gz MEGABYTES >long.json
"""

import gzip
import re
import sys

# The leading digits of a time, which count tens of seconds, and the start of a correlation.
VARYING = re.compile(rb'(?<="ts": )\d{9}|(?<="correlation": )')


def main() -> None:
    with gzip.open(sys.argv[1]) as file:
        text = file.read()
    first = text.index(b"[", text.index(b'"traceEvents"')) + 1
    last = text.rindex(b"]", 0, text.index(b'"INFO"'))
    events = text[first:last].replace(b"%", b"%%")
    template = VARYING.sub(lambda match: b"%(time)d" if match[0] else b"%(copy)d", events)
    out = sys.stdout.buffer
    out.write(text[:first])
    for copy in range(1, int(sys.argv[2]) * 1000000 // len(events) + 2):
        out.write(b"," if copy > 1 else b"")
        out.write(template % {b"time": 171219549 + copy, b"copy": copy})
    out.write(text[last:])


main()

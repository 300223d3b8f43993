options:
  path:
    description: The file to edit. A link is followed.
    type: path
    required: true
    aliases: [dest, destfile, name]
  encoding:
    description: The file's encoding, such as V(latin-1), V(cp1252) or V(utf-16).
    type: str
    default: utf-8
notes:
  - Patterns are Python regular expressions.
  - A file keeps its byte order mark and its CRLF line ends. Patterns see neither.

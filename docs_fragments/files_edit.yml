options:
  path:
    description: The file to edit. A link is followed.
    type: path
    required: true
    aliases: [dest, destfile, name]
  encoding:
    description: The file's encoding, one of V(utf-8), V(ascii), V(latin-1) and V(utf-16-le).
    type: str
    default: utf-8
notes:
  - Patterns are Python regular expressions.
  - A file keeps its byte order mark and its CRLF line ends. Patterns see neither.

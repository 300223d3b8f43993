def boxed(text):
    return f"[{text}]"

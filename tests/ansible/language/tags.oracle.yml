args: [-t, deploy, --skip-tags, slow, -e, "given='two words'"]

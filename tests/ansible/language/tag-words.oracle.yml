args: [--skip-tags, tagged]

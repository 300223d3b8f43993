options:
  binary_path:
    description: The helm program to run, Helm 3 or 4. Without it, helm is looked for on PATH.
    type: path

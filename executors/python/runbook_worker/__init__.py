"""What runbook asks of the user's Ansible. Most of its APIs are internal, so features are detected, not versions."""

dependencies:
  - {src: "https://example.com/roles/habit_base.git", version: v1}

recorded: true

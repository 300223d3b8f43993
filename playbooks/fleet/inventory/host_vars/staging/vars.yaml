shop_settings:
  log_level: debug

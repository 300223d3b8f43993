shop_all_settings: "{{ {'currency': 'EUR', 'log_level': 'info'} | combine(shop_settings) }}"

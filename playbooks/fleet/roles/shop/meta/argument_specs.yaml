argument_specs:
  main:
    short_description: Deploy the shop
    options:
      shop_database_password: {type: str, required: true}
      shop_image: {type: str}
      shop_replicas: {type: int}
      shop_settings: {type: dict}

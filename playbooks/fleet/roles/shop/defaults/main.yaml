shop_image: nginx:1.27-alpine
shop_replicas: 1
shop_settings: {}

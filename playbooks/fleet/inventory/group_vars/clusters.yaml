tenant_namespace: shop
shop_database_password: "{{ vault_database_password }}"

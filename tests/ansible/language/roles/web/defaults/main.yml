web_port: 80
over_defaults: role
shared_default: web

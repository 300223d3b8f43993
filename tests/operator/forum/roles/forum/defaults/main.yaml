api_version: "{{ lookup('env', 'API_GROUP') }}/v1"
finalizer_run: false
no_log: true
admin_password_secret: ''
garbage_collect_secrets: false
extra_settings: []
settings_defaults: {title: Forum, theme: {colour: blue, logo: ~}}
settings: {}

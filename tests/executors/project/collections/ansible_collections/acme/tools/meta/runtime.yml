requires_ansible: ">=2.15"
action_groups:
  boxes: [pack]
plugin_routing:
  modules:
    old_pack: {redirect: acme.tools.pack}

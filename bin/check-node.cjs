// Written for any Node, so that an old one gives this message and not a syntax error.
const version = process.versions.node.split('.').map(Number);

// These are the releases that can require() an ES module.
if (!(version[0] > 22 || (version[0] === 22 && version[1] >= 12) || (version[0] === 20 && version[1] >= 19))) {
  process.stderr.write(`runbook needs Node 20.19, or 22.12 or later, and this is Node ${process.versions.node}.\n`);
  process.exit(1);
}

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name) && !['true', 'false', 'none', 'True', 'False', 'None', 'not'].includes(name);
}

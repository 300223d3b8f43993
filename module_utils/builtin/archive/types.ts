/** One member of an archive, as read. Nothing in it is trusted yet. */
export interface ArchiveEntry {
  readonly name: string;
  readonly type: 'file' | 'directory' | 'symlink' | 'hardlink';
  /** Absent when the archive was made where files have no Unix mode. */
  readonly mode: number | undefined;
  readonly modified: Date | undefined;
  readonly owner?: string | undefined;
  readonly group?: string | undefined;
  /** For a file, the temporary file that holds its content; for a link, what it points to. */
  readonly source: string;
}

export interface Archive {
  /** Ansible's name for the format. */
  readonly handler: string;
  readonly entries: readonly ArchiveEntry[];
}

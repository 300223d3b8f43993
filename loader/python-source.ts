/** What Python takes out of a module's source for the sanity checker. */

export interface LineError {
  readonly message: string;
  readonly line: number;
}

export interface Extracted {
  /** A function stands as its name, a set as a list, and any other object as its text. */
  readonly value: unknown;
  /** Where such stand-ins are. `kind` is `function`, a Python type, or `key` for a key that is not text. */
  readonly objects: readonly { readonly path: readonly string[]; readonly kind: string }[];
}

export interface Section {
  /** Empty when the module has no such section. */
  readonly text: string;
  readonly line: number;
}

/** Its value has the fragments merged in. */
export interface YamlSection extends Section, Extracted {
  readonly syntaxError?: LineError;
  readonly fragmentError?: string;
}

export interface Sections {
  readonly DOCUMENTATION: YamlSection;
  readonly EXAMPLES: Section;
  readonly RETURN: YamlSection;
}

export type SourceDocs =
  { readonly sections: Sections; readonly onlyDocs: boolean } | { readonly syntaxError: LineError };

export interface ModuleCall {
  /** Those of `AnsibleModule()`, by name. Absent when the module does not get that far. */
  readonly arguments?: Extracted;
  readonly importError?: string;
  readonly line: number;
}

export interface SourceReader {
  readonly isInstalled: boolean;
  /** Comes first. Gives the version of ansible-core. */
  prepare(folder: string, collection: string | undefined): Promise<string>;
  /** `sidecar` is the text of a YAML file that holds the module's docs. */
  docs(file: string, sidecar: string | undefined, signal: AbortSignal): Promise<SourceDocs>;
  /** `name` is the one under which a collection's module is imported. */
  call(file: string, name: string | undefined, signal: AbortSignal): Promise<ModuleCall>;
}

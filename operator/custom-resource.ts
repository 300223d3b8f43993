/** The operator's own writes to the object that it reconciles. */
import type { KubeClient } from '../module_utils/k8s/client.ts';
import { isRace, MAX_TRIES } from '../module_utils/k8s/connection/retry.ts';
import { isNotFoundStatus } from '../module_utils/k8s/errors.ts';
import { dictAt, dictsAt, sameJson, textsAt, uidOf, withMetadata } from '../module_utils/k8s/objects.ts';
import type { Target } from '../module_utils/k8s/target.ts';
import type { Dict } from '../module_utils/values.ts';

export function finalizersOf(object: Dict): string[] {
  return textsAt(object, 'metadata', 'finalizers');
}

/** Each method gives the object as it then is, or `undefined` if it has gone or another has taken its name. */
export class CustomResource {
  readonly #client: KubeClient;
  readonly #target: Target;
  readonly #uid: string;

  constructor(client: KubeClient, target: Target, object: Dict) {
    this.#client = client;
    this.#target = target;
    this.#uid = uidOf(object);
  }

  async read(): Promise<Dict | undefined> {
    const object = await this.#client.get(this.#target);
    return object && uidOf(object) === this.#uid ? object : undefined;
  }

  editFinalizers(known: Dict | undefined, edit: (names: string[]) => string[]): Promise<Dict | undefined> {
    return this.#replace(known, undefined, (object) =>
      withMetadata(object, { finalizers: edit(finalizersOf(object)) }),
    );
  }

  editConditions(known: Dict | undefined, edit: (conditions: Dict[]) => Dict[]): Promise<Dict | undefined> {
    return this.#replace(known, 'status', (object) => ({
      ...object,
      status: { ...dictAt(object, 'status'), conditions: edit(dictsAt(object, 'status', 'conditions')) },
    }));
  }

  async #replace(
    known: Dict | undefined,
    subresource: string | undefined,
    edit: (object: Dict) => Dict,
  ): Promise<Dict | undefined> {
    for (let object = known, tries = 1; object; object = await this.read(), tries++) {
      const edited = edit(object);
      if (sameJson(edited, object)) return object;
      try {
        return await this.#client.replace({ ...this.#target, subresource }, edited);
      } catch (error) {
        if (isNotFoundStatus(error)) return undefined;
        if (!isRace(error) || tries === MAX_TRIES) throw error;
      }
    }
    return undefined;
  }
}

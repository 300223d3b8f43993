import { PythonObject } from '../../module_utils/python/objects.ts';
import { dictGet } from '../../module_utils/values.ts';
import { type Mapping, toText } from '../python/protocols.ts';

/** A bag of attributes: `namespace()`, an imported template, a cycler. */
export class Namespace extends PythonObject {
  readonly typeName = 'Namespace';
  readonly attributes: Mapping;

  constructor(attributes: Mapping) {
    super();
    this.attributes = attributes;
  }

  override attribute(name: string): unknown {
    return dictGet(this.attributes, name);
  }

  repr(): string {
    return `<Namespace ${toText(this.attributes)}>`;
  }
}

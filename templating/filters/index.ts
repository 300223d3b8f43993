import { Library } from '../python/functions.ts';
import { combinatoricFilters } from './combinatorics.ts';
import { communityFilters } from './community.ts';
import { dictFilters } from './dicts.ts';
import { encodingFilters } from './encoding.ts';
import { layoutFilters } from './layout.ts';
import { markupFilters } from './markup.ts';
import { numberFilters } from './numbers.ts';
import { pathFilters } from './paths.ts';
import { sequenceFilters } from './sequences.ts';
import { serializationFilters } from './serialization.ts';
import { textFilters } from './text.ts';
import { valueFilters } from './values.ts';

export const filters: Library = new Library(() => [
  combinatoricFilters,
  communityFilters,
  dictFilters,
  encodingFilters,
  layoutFilters,
  markupFilters,
  numberFilters,
  pathFilters,
  sequenceFilters,
  serializationFilters,
  textFilters,
  valueFilters,
]);

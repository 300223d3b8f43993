/** Seeded random Jinja expressions, mostly well typed, with now and then an operand of the wrong type. */

export const variables = {
  app: 'cart',
  image: 'reg.example/team/Cart:1.4.2',
  text: "It's a  long-ish line,\nand é second: one\n",
  count: 3,
  ratio: 0.25,
  enabled: true,
  nothing: null,
  names: ['cart', 'Auth', 'web', 'auth'],
  ports: [8080, 443, 80, 443],
  labels: { tier: 'web', app: 'cart', 'app.kubernetes.io/name': 'on' },
  derived: { name: '{{ app }}-svc', ports: '{{ ports }}', replicas: '{{ count * 2 }}' },
  pods: [
    { name: 'b', restarts: 2, labels: { zone: 'x' } },
    { name: 'a', restarts: 0, labels: {} },
    { name: 'C', restarts: 2, labels: { zone: 'y' } },
  ],
};

const lines = (text: string) => text.trim().split(/\s*(?:\n|;;)\s*/);

// A capital letter after $ stands for an expression of that type: Integer, Float, String, Boolean, List of strings,
// list of Numbers, Dict, Records, or Any.
const leaves = {
  I: lines('0 ;; 1 ;; 2 ;; 3 ;; 7 ;; -1 ;; -4 ;; 10 ;; count ;; derived.replicas'),
  F: lines('0.5 ;; 1.0 ;; 2.5 ;; -1.5 ;; 2.675 ;; 1e16 ;; 1e-5 ;; 1234.5678 ;; ratio'),
  S: lines(
    `'' ;; 'a' ;; 'Ab c' ;; ' x ' ;; '12' ;; '1.50' ;; 'yes' ;; 'a,b' ;; '-' ;; "o'k" ;; app ;; image ;; text ;; derived.name`,
  ),
  B: lines('true ;; false ;; enabled'),
  L: lines(`[] ;; names ;; ['b', 'a'] ;; ['', 'x y', '10', '9']`),
  N: lines('[] ;; ports ;; [3, 1, 2] ;; [0, -1] ;; derived.ports'),
  D: lines(`{} ;; labels ;; derived ;; pods[0] ;; {'b': [1], 'a': {'c': none}} ;; {'9': 1, '10': 2.0}`),
  R: lines('pods'),
};

const forms = {
  I: lines(`$I + $I ;; $I - $I ;; $I * $I ;; $I // $I ;; $I % $I ;; -$I ;; $I ** 2 ;; $I * 9007199254740993 % 1000
    $I | abs ;; $S | length ;; $L | length ;; $D | length ;; $S | int ;; $F | int % 1000 ;; $B | int ;; $S | int(5)
    $N | sum ;; $N | max ;; $N | min ;; $N[$I] ;; $N | first ;; $N | last ;; $S.find($S) ;; $S.rfind($S) ;; $S.count($S)
    $L.index($S) ;; $S | wordcount ;; $R | sum(attribute='restarts') ;; $I | round(-1)
    100 | random(seed=$S) ;; $I if $A else $I`),
  F: lines(`$I / $I ;; $F + $I ;; $F * $F ;; $F - $F ;; $F // $I ;; $F % $F ;; $F / $F ;; -$F ;; $F | round ;; $F | round(2)
    $F | round(1, 'floor') ;; $F | round(0, 'ceil') ;; $S | float ;; $I | float ;; $F | abs ;; $I | pow(2)`),
  S: lines(`$S ~ $A ;; $S + $S ;; $S * 2 ;; $S[$I] ;; $S[$I:] ;; $S[:$I] ;; $S[$I:$I:$I] ;; $S | upper ;; $S | lower
    $S | title ;; $S | capitalize ;; $S | trim ;; $S | trim($S) ;; $S | replace($S, $S) ;; $S | replace($S, $S, $I)
    $S | indent(2) ;; $S | indent(2, $B, $B) ;; $S | center(9) ;; $S | truncate(9, $B) ;; $S | wordwrap(7) ;; $S | reverse
    $S | quote ;; $S | b64encode ;; $S | b64encode | b64decode ;; $S | hash('md5') ;; $S | urlencode ;; $S | basename
    $S | dirname ;; $S | normpath ;; $L | path_join ;; $S | comment ;; $S | to_uuid ;; $S | regex_escape
    $S | regex_replace('(\\w)(\\W*)', '\\2\\1') ;; $S | regex_replace('^|$', $S, multiline=$B) ;; $S | regex_search('[a-c]+.')
    $S.title() ;; $S.swapcase() ;; $S.strip($S) ;; $S.lstrip() ;; $S.zfill(5) ;; $S.ljust(4, '.') ;; $S.removeprefix($S)
    $S.join($L) ;; $L | join($S) ;; $N | join ;; $L | first ;; $L | max ;; $L[$I] ;; $A | string ;; $A | to_json
    $A | to_nice_json ;; $A | to_yaml ;; $A | to_nice_yaml ;; $D | to_nice_yaml(indent=2, width=20) ;; $A | type_debug
    '%s|%5s' % ($A, $S) ;; '%03d %+.2f %g' % ($I, $F, $F) ;; '%r' | format($A) ;; '{}:{:>5}'.format($A, $S)
    '{:,.1f} {:x} {:.3}'.format($F, $I, $F) ;; $B | ternary($S, $S) ;; $S | default($S, true) ;; $S or $S ;; $S and $S
    nope | default($S) ;; $D.get($S, $S) ;; $D[$S] | default($S) ;; $I | abs | human_readable ;; $L | random(seed=$I)`),
  B: lines(`$A == $A ;; $I != $F ;; $I < $I <= $I ;; $F >= $I ;; $S < $S ;; $L > $L ;; $S in $S ;; $S in $L ;; $S not in $D
    not $A ;; $B and $B ;; $B or $B ;; $A is string ;; $A is number ;; $A is mapping ;; $A is iterable ;; $A is none
    $A is defined ;; $A is truthy ;; $A is float ;; $A is integer ;; $I is odd ;; $I is divisibleby $I ;; $S is lower
    $S is match('[a-z]+$') ;; $S is search($S) ;; $S is version($S, '<') ;; $L is subset($L) ;; $N is contains($I)
    $N is any ;; $L is all ;; $S | bool ;; $I | bool ;; $S.startswith($S) ;; $S.endswith(($S, $S)) ;; $S.isdigit()`),
  L: lines(`$L + $L ;; $L[$I:] ;; $L[::-1] ;; [$S, $S] ;; $S.split() ;; $S.split($S) ;; $S.rsplit($S, 1) ;; $S.splitlines()
    $S | split(' ', $I) ;; $S | list ;; $S.partition($S) | list ;; $S | splitext | list ;; $L | sort ;; $L | sort($B, $B)
    $L | unique ;; $L | reverse ;; $L | map('upper') ;; $N | map('string') ;; $L | select ;; $L | reject('eq', $S)
    $L | select('match', 'a', ignorecase=true) ;; $L | difference($L) | sort(case_sensitive=true) ;; $D | list
    $D.keys() | list ;; $R | map(attribute='name') ;; $R | map(attribute='labels.zone', default=$S) ;; $L | shuffle(seed=$S ~ 's')
    $S | regex_findall('\\d+|\\b[A-Z]') ;; [$L, [$L]] | flatten`),
  N: lines(`$N + $N ;; $N * 2 ;; [$I, $I] ;; range($I % 9) | list ;; range($I % 9, $I % 9, $I) | list ;; $N | sort ;; $N | unique
    $N | select('gt', $I) ;; $N | reject('even') ;; $L | map('length') ;; $L | map('int') ;; $N | map('int') | union($N | map('int'))
    $N | map('int') | intersect($N | map('int')) ;; $N | map('int') | difference($N | map('int')) ;; $N | map('int') | symmetric_difference($N | map('int')) ;; $N | batch(2) | map('sum')`),
  D: lines(`{$S: $A} ;; {'k': $A, $S: $L} ;; $D | combine($D) ;; $D | combine($D, recursive=true, list_merge='append_rp')
    $D | dict2items | items2dict ;; dict($L | zip($N)) ;; dict($D, z=$A) ;; $D | to_json | from_json ;; $D | to_yaml | from_yaml
    $R | first ;; $R | max(attribute='name') ;; $R | rekey_on_member('name') ;; dict($R | groupby('restarts')) ;; dict($D | dictsort)`),
  R: lines(`$R | sort(attribute='restarts,name') ;; $R | selectattr('restarts') ;; $R | rejectattr('name', 'in', $L)
    $R | selectattr('labels.zone', 'defined') ;; $R | unique(attribute='restarts') ;; $R[$I:] ;; $R + $R
    $R | map('combine', {'name': $S})`),
};

export function seededRandom(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}

export function randomExpressions(seed: number, count: number): string[] {
  const random = seededRandom(seed);
  const pick = (items) => items[random(items.length)];
  const types = Object.keys(forms);

  function expression(wanted: string, depth: number): string {
    const type = wanted === 'A' || random(40) === 0 ? pick(types) : wanted;
    if (wanted === 'A' && random(12) === 0) return pick(['nothing', 'nope']);
    if (depth === 0) return pick(leaves[type]).replace(/^-.*/, '($&)');
    return `(${pick(forms[type]).replace(/\$([A-Z])/g, (_, inner) => expression(inner, random(depth)))})`;
  }

  return Array.from({ length: count }, () => expression(pick([...types, 'S', 'S', 'S']), 1 + random(3)));
}

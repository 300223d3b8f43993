import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { packageRoot } from '../module_utils/package-root.ts';

const prose = (file: string) => readFileSync(file, 'utf8').replace(/^ *```.*?^ *```/gms, '');

/** As GitHub makes them from the headings. */
function anchorsOf(file: string): string[] {
  return [...prose(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function leadsSomewhere(link: string, from: string): boolean {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(from), path) : from;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

describe('the docs', () => {
  it('link only to files and headings that exist', () => {
    const pages = readdirSync(join(packageRoot, 'docs')).filter((name) => name.endsWith('.md'));
    const broken = ['README.md', 'CONTRIBUTING.md', ...pages.map((name) => `docs/${name}`)].flatMap((page) => {
      const file = join(packageRoot, page);
      const links = [...prose(file).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) => link);
      return links.filter((link) => !leadsSomewhere(link, file)).map((link) => `${page}: ${link}`);
    });
    expect(broken).to.eql([]);
  });
});

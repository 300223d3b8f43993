import { join } from 'node:path';
import { dump } from 'js-yaml';
import { tempFolder } from '../tests/support/folders.ts';

/** Three ConfigMaps to one Deployment. The Deployments have no replicas, so that no pod competes for the cores. */
export function objects(count: number, namespace: string): { kind: string }[] {
  return Array.from({ length: count }, (_, index) => {
    const labels = { app: `app-${index}` };
    const metadata = { name: `app-${index}`, namespace, labels };
    if (index % 4 !== 3)
      return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { index: `${index}`, mode: 'on' } };
    const container = {
      name: 'app',
      image: 'example.invalid/app:1',
      ports: [{ containerPort: 8080 }],
      env: [{ name: 'INDEX', value: `${index}` }],
      resources: { requests: { cpu: '100m', memory: '64Mi' } },
    };
    const template = { metadata: { labels }, spec: { containers: [container] } };
    return {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { replicas: 0, selector: { matchLabels: labels }, template },
    };
  });
}

const yaml = (value: unknown): string => dump(value, { noRefs: true });

function file(text: string): string {
  return join(tempFolder({ 'input.yaml': text }), 'input.yaml');
}

export function manifest(documents: readonly object[]): string {
  return file(documents.map(yaml).join('---\n'));
}

export function playbook(tasks: readonly object[]): string {
  return file(yaml([{ hosts: 'localhost', gather_facts: false, tasks }]));
}

export function oneTask(src: string): string {
  return playbook([{ 'kubernetes.core.k8s': { src } }]);
}

export function loopOverObjects(documents: readonly object[]): string {
  const loop_control = { label: '{{ item.metadata.name }}' };
  return playbook([{ 'kubernetes.core.k8s': { definition: '{{ item }}' }, loop: documents, loop_control }]);
}

export function taskPerObject(documents: readonly object[], options: object = {}): string {
  return playbook(
    documents.map((definition, index) => ({
      name: `Object ${index}`,
      'kubernetes.core.k8s': { definition, ...options },
    })),
  );
}

export function setFactTasks(count: number): object[] {
  return Array.from({ length: count }, (_, index) => ({
    name: `Fact ${index}`,
    set_fact: { [`fact_${index + 1}`]: `{{ (fact_${index} | default('a'))[:8] | upper }}-{{ ${index} * 2 }}` },
  }));
}

/** The same releases of a four-object chart, as a playbook and as a helmfile. */
export function releases(count: number, namespace: string): { playbook: string; helmfile: string } {
  const templates = objects(4, namespace).map(yaml).join('---\n');
  const chart = tempFolder({
    'Chart.yaml': yaml({ apiVersion: 'v2', name: 'app', version: '1.0.0' }),
    'templates/app.yaml': templates.replaceAll('app-', '{{ .Release.Name }}-').replaceAll("'on'", '{{ .Values.mode }}'),
  });
  const names = Array.from({ length: count }, (_, index) => `release-${index}`);
  const values = { mode: 'fast' };
  return {
    playbook: playbook(
      names.map((name) => ({ 'kubernetes.core.helm': { name, namespace, chart_ref: chart, values } })),
    ),
    helmfile: file(yaml({ releases: names.map((name) => ({ name, namespace, chart, values: [{ ...values }] })) })),
  };
}

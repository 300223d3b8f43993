import { expect } from 'chai';
import { snakeCase, snakeCaseKeys } from '../../operator/snake-case.ts';

/** What ansible-operator makes of each key. */
const TABLE = {
  camelCase: 'camel_case',
  serverURL: 'server_url',
  URLPath: 'url_path',
  egressIPs: 'egress_ips',
  egressIPsEgress: 'egress_ips_egress',
  HTTPServer: 'http_server',
  httpPort: 'http_port',
  HttpPort: 'http_port',
  IPsegress: '_ips_egress',
  useHTTPS: 'use_http_s',
  myIPv6: 'my_ip_v6',
  clusterIPAddress: 'cluster_ip_address',
  ZIPCode: '_z_ip_code',
  JSONData: '_json_data',
  apiID: 'api_id',
  Name: '_name',
  aB: 'ab',
  aBC: 'abc',
  fooBarX: 'foo_bar_x',
  s3Bucket: 's3_bucket',
  s3bucket: 's3bucket',
  sha256Sum: 'sha256_sum',
  k8sVersion: 'k8s_version',
  db2_init: 'db2_init',
  a1b2: 'a_1_b2',
  ec2V3: 'ec_2_v3',
  oauth2: 'oauth2',
  'with-dash': 'with_dash',
  'app.kubernetes.io/partOf': 'app.kubernetes.io/part_of',
  MY_VAR: '_my_var',
  _private: '_private',
  foo_Bar: 'foo_bar',
  foo_URL: 'foo__url',
  'x-Y': 'x_y',
  imagePullSecrets: 'image_pull_secrets',
  caBundleDER: 'ca_bundle_der',
  podIPs: 'pod_ips',
  IP: '__ip',
  CPULimit: '_cpu_limit',
  aBcD: 'a_bc_d',
  size10GB: 'size10gb',
  tlsV1: 'tls_v1',
  userIDs: 'user_i_ds',
};

describe('the snake case of a spec', () => {
  for (const [key, wanted] of Object.entries(TABLE)) {
    it(`turns ${key} into ${wanted}`, () => expect(snakeCase(key)).to.equal(wanted));
  }

  it('converts keys at every depth and inside lists, sorts them, and leaves values', () => {
    const converted = snakeCaseKeys({ zebraList: [{ innerKey: 'camelValue' }, [{ podIPs: null }]], Zoo: 1 });
    expect(JSON.stringify(converted)).to.equal(
      '{"_zoo":1,"zebra_list":[{"inner_key":"camelValue"},[{"pod_ips":null}]]}',
    );
  });
});

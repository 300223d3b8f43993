/** Keeps `npm run test:unit` quick, and able to run on a machine with nothing but Node and the npm packages. */
export function refuseInUnitTests(what: string): void {
  if (process.env.RUNBOOK_TEST_SUITE !== 'unit') return;
  throw new Error(`A unit test cannot use ${what}. Name its file NAME.integration.test.ts.`);
}

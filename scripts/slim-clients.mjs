/**
 * For bundles that neither read conversations nor install anything. The registry leads to all of every client's
 * folder, so this empties its large part, the transcript readers.
 */
export const slimClients = {
  name: 'slim-clients',
  setup(build) {
    const replace = (filter, contents) => build.onLoad({ filter }, () => ({ contents }));
    replace(/src[\\/]hosts[\\/]\w+[\\/]history\.ts$/, 'export const history = undefined;');
    build.onLoad({ filter: /src[\\/](hosts[\\/]histories|install[\\/]apply)\.ts$/ }, ({ path }) => ({
      errors: [{ text: `${path} needs the parts of the clients that this bundle leaves out.` }],
    }));
  },
};

// Runs the provisioned Python, with the test tools added, on the engine that CONTRACTFORGE_GLUE_VERSION picks:
//   node test/support/python.js -m pytest
const { spawnSync } = require('node:child_process');
const { delimiter } = require('node:path');
const { provision, pythonEnvironment, sparkEnvironment } = require('../../dist/lib/local');

const TOOLS = [
  'pytest==9.2.0',
  'pytest-xdist==3.9.0',
  'mypy==2.5.0',
  'ruff==0.17.9',
  'import-linter==2.18',
  // What those need.
  'click==8.5.1',
  'execnet==2.1.2',
  'grimp==3.21',
  'markdown-it-py==4.4.0',
  'mdurl==0.1.2',
  'rich==15.0.0',
  'ast_serialize==0.13.1',
  'iniconfig==2.3.1',
  'librt==0.17.0',
  'mypy_extensions==1.2.0',
  'packaging==26.4',
  'pathspec==1.1.1',
  'pluggy==1.7.0',
  'Pygments==3.0.0',
  'typing_extensions==4.16.0',
];

async function main() {
  const onProgress = (line) => console.error(line);
  const spark = await provision({ sources: 'all', onProgress });
  const python = await pythonEnvironment({
    name: 'test-tools',
    pythonVersions: spark.engine.pythonVersions,
    requirements: TOOLS,
    base: spark.python,
    onProgress,
  });
  const env = {
    ...sparkEnvironment({ ...spark, python }),
    CONTRACTFORGE_JARS: spark.jars.join(delimiter),
    AWS_EC2_METADATA_DISABLED: 'true',
  };
  return spawnSync(python, process.argv.slice(2), { env, stdio: 'inherit' }).status ?? 1;
}

main().then(
  (status) => {
    process.exitCode = status;
  },
  (error) => {
    console.error(error.message);
    process.exitCode = 1;
  },
);

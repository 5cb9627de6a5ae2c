// The scripts of a page are joined into one, so each sees what the others in its folder declare,
// and the shared ones under lib/.
const fs = require('node:fs');
const path = require('node:path');
const {execFileSync} = require('node:child_process');
const espree = require('espree');
const eslintScope = require('eslint-scope');
const globals = require('globals');
const {configs} = require('@eslint/js');

const pageScripts = execFileSync('git', ['ls-files', '*.js', ':!tests'], {encoding: 'utf8'})
  .split('\n').filter(file => fs.existsSync(file));

/** @param {string} file @returns {[string, string][]} */
function declaredIn(file) {
  let tree;
  try {
    tree = espree.parse(fs.readFileSync(file, 'utf8'), {ecmaVersion: 'latest', range: true});
  } catch {
    return []; // ESLint reports the syntax error itself.
  }
  return eslintScope.analyze(tree, {ecmaVersion: 2022}).globalScope.variables
    .map(({name, defs}) => [name, defs[0].parent?.kind === 'const' ? 'readonly' : 'writable']);
}

const declarations = new Map(pageScripts.map(file => [file, declaredIn(file)]));

/** @param {string[]} files */
const globalsOf = files => Object.fromEntries(files.flatMap(file => declarations.get(file)));

/** @param {string} file */
const neighboursOf = file => pageScripts.filter(other =>
  other !== file && (other.startsWith('lib/') || path.dirname(other) === path.dirname(file)));

module.exports = [
  configs.recommended,
  {rules: {'eqeqeq': ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error'}},
  {files: ['**/*.mjs', '**/*.cjs'], languageOptions: {globals: globals.node}},
  {
    files: ['**/*.js'],
    languageOptions: {sourceType: 'script', globals: globals.browser},
    rules: {
      'no-redeclare': ['error', {builtinGlobals: false}],
      'no-unused-vars': ['error', {vars: 'local'}],
    },
  },
  {
    files: ['tests/**'],
    languageOptions: {globals: {...globals.browser, ...globals.node, ...globalsOf(pageScripts)}},
  },
  ...pageScripts.map(file => ({
    files: [file],
    languageOptions: {globals: globalsOf(neighboursOf(file))},
  })),
];

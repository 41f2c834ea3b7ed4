// Stands in for pako in the bundle. isomorphic-git needs only these two to build a commit, and Node's are faster.
const { deflateSync, inflateSync } = require("node:zlib");

module.exports = { deflate: deflateSync, inflate: inflateSync };

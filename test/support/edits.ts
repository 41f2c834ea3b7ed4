/** A SEARCH/REPLACE block. */
export const block = (search, replace) =>
  ["<<<<<<< SEARCH", search, "=======", replace, ">>>>>>> REPLACE"].filter((part) => part !== "").join("\n");

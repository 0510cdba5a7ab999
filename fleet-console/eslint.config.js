import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["src/generated"] },
  js.configs.recommended,
  ts.configs.strict,
  hooks.configs["recommended-latest"],
  {
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "JSXIdentifier[name='dangerouslySetInnerHTML'], Identifier[name=/^(inner|outer)HTML$/]",
          message: "What boards and people write must stay text.",
        },
      ],
    },
  },
);

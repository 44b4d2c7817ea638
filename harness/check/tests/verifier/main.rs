mod blame;
mod paths;
mod planted;
mod rules;
mod support;

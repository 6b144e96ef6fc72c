EntityCategory category
string description
string[] tags

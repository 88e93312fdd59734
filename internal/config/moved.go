package config

// ContractDigest is now SettingsDigest. This file goes once no caller uses it.
var ContractDigest = SettingsDigest

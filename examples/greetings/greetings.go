// Package greetings is the small project whose release run.json records.
package greetings

import "fmt"

var templates = map[string]string{"en": "Hello, %s!", "de": "Hallo, %s!", "fr": "Bonjour, %s !"}

// Greet greets name in a locale.
func Greet(locale, name string) (string, error) {
	template, known := templates[locale]
	if !known {
		return "", fmt.Errorf("no greeting in %q", locale)
	}
	return fmt.Sprintf(template, name), nil
}

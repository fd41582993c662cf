package critic

import "reflect"

// RewriteStrings replaces every string that can be reached from pointer, map keys included.
// It goes by reflection so that no field, and none added later, can be forgotten.
func RewriteStrings(pointer any, rewrite func(string) string) {
	rewriteValue(reflect.ValueOf(pointer), rewrite)
}

func rewriteValue(v reflect.Value, rewrite func(string) string) {
	switch v.Kind() {
	case reflect.String:
		if v.Len() > 0 {
			v.SetString(rewrite(v.String()))
		}
	case reflect.Pointer:
		rewriteValue(v.Elem(), rewrite)
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				rewriteValue(field, rewrite)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			rewriteValue(v.Index(i), rewrite)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			newKey, element := reflect.New(key.Type()).Elem(), reflect.New(v.Type().Elem()).Elem()
			newKey.Set(key)
			element.Set(v.MapIndex(key))
			rewriteValue(newKey, rewrite)
			rewriteValue(element, rewrite)
			v.SetMapIndex(key, reflect.Value{})
			v.SetMapIndex(newKey, element)
		}
	}
}
